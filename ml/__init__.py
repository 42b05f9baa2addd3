"""What we guess about the texts. Plain Python over plain values: no Django, no database."""
