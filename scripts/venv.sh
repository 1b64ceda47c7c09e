# Sourced by the other scripts, in the clone's root.

# The folder of .venv's programs, which has another name on Windows.
programs() {
    if [ -d .venv/Scripts ]; then echo .venv/Scripts; else echo .venv/bin; fi
}
