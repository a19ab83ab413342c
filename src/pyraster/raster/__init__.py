"""The compiled pipeline, one stage a file. docs/architecture.md has their order."""
