"""Why an answer came out as it did, as types, and the advice that follows from them."""
