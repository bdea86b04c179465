"""A second NPS-Node-L2 implementation: one module a role, and what the roles share."""
