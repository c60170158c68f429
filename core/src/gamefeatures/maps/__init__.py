"""Game URLs, maps and streamed levels."""
