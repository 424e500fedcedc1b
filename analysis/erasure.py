"""How an erased text appears in data, for every package that may meet one."""

PLACEHOLDER = "[erased]"
"""What stands for an erased text or word wherever its place must be kept."""
