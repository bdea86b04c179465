"""A second NPS-Node-L1 and L2 implementation: one module a role, and what the roles share."""
