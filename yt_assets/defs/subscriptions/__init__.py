"""Where videos come from: requests and subscriptions."""
