"""Stand-ins for the services that Pressline talks to, and a host for the Worker."""
