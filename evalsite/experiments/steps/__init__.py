"""The steps of an experiment. Each compares what the file asks for with what is stored, and has one job."""
