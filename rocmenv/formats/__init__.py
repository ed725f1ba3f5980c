"""The types of all that rocmenv stores: records, journals, locks and bundles. docs/formats.md describes the files."""
