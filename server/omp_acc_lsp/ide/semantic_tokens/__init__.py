"""What each piece of the text is, for an editor to colour. No grammar in the editor is needed besides."""
