"""What the clients and stand-ins of the crowd services share."""
