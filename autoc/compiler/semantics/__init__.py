"""Names and types: what each declaration and each identifier of a module means."""
