"""The Cloudflare host: webhook, queue consumer and cron."""
