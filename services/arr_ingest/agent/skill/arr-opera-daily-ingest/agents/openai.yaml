interface:
  display_name: OPERA daily arrivals
  short_description: Process one day of an OPERA arrivals export
  default_prompt: Use $arr-opera-daily-ingest on the fetched source and rule set of this job.
policy:
  allow_implicit_invocation: false
