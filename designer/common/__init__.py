"""What every part needs: JSON, the database, API errors and live hints."""
