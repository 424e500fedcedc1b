"""The `refstudy` command, and what its subcommands share."""
