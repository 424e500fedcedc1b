"""From stored answers, through `analysis`, to tables and exports."""
