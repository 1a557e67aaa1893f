"""The processor: a pure function of an export and a rule set. It needs no server."""

# Part of a job's identity: raise it whenever the same input would give another result.
PROCESSOR_VERSION = "2.1.0"
