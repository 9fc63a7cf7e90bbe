"""Setting scores against labels that coders gave."""
