from evalsite.reports.management.commands.analyse import Command

__all__ = ["Command"]
