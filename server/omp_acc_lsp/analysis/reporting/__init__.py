"""What users see of the verifier's diagnostics, once a file's comments and settings have had their say.

`check` and the server share it. Comments speak of lines, so unlike the rules it knows them. It knows no protocol.
"""
