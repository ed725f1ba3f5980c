"""Keeps the password of a mirror or a proxy out of plans, messages and logs.

The code is in the collection, whose modules cannot import rocmenv.
"""

from rocmenv.resources import add_collection_to_path

add_collection_to_path()

from ansible_collections.rocmenv.core.plugins.module_utils.secrets import PLAIN, PRIVATE, without_passwords

__all__ = ["PLAIN", "PRIVATE", "without_passwords"]
