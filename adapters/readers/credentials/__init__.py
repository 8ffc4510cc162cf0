"""Finds the credentials in a text, so that `secrets.mask` can hide them.

A *label* is a word that names a credential, a *link* joins it to what follows, and the *value* is
the credential itself. In "password is walnut", they are "password", " is " and "walnut".
"""
