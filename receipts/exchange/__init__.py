"""The JSON that programs exchange with us: requests in, and decisions and receipts out."""
