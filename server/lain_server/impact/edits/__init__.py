"""The parts of the report on one edit."""
