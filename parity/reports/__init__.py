"""Results for a terminal, and as JSON, JUnit XML and Markdown."""
