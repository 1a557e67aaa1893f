"""The local stack: real PostgreSQL, NATS and Garage, and the services, under one supervisor."""
