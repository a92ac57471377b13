"""The coders' work: what they are asked, what they hand in, and when to stop."""
