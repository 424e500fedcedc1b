"""One reader a format. Each turns a user's files into `evalsite.corpus.records`, and stores nothing."""
