"""Scoring an embedding against human judgements."""
