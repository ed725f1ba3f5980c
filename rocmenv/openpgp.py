"""Reads OpenPGP public keys. The code is in the collection, whose modules cannot import rocmenv."""

from rocmenv.resources import add_collection_to_path

add_collection_to_path()

from ansible_collections.rocmenv.core.plugins.module_utils.openpgp import BEGIN, armored, expired_on, split_keys

__all__ = ["BEGIN", "armored", "expired_on", "split_keys"]
