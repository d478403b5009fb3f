"""Put a trained model to work: save it, label clips, find events and annotate a corpus."""
