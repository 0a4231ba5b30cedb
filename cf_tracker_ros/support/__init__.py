"""What the nodes share: sessions, parameters, publishers, subscriptions and messages."""
