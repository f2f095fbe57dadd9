"""The intermediate representation: typed values, ops and basic blocks, with a printer and a verifier."""
