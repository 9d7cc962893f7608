logFormat: json
dashboard: 0.0.0.0:9400
# Parsers scale on the pages that wait, and this is the most that can.
maxPageLag: 10000
