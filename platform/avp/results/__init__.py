"""Reading results: comparing runs, looking into one, and loading them as data frames."""
