"""The events that traced code reports, and the steps that they become."""
