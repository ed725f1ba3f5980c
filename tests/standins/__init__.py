"""A stand-in for AMD's servers, laid out from AMD's documentation and not from profiles/, which it checks."""
