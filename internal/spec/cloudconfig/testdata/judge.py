"""Reads cloud-configs as a JSON list, and prints whether cloud-init's schema takes each."""
import json
import sys

import yaml
from cloudinit.config import schema

validator = schema.get_jsonschema_validator()[0](schema.get_schema())


def valid(text):
    errors = validator.iter_errors(yaml.safe_load(text))
    return all(isinstance(error, schema.SchemaDeprecationError) for error in errors)


json.dump([valid(text) for text in json.load(sys.stdin)], sys.stdout)
