"""What audits and findings are worth, beside coding at random."""
