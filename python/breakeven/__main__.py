from breakeven._command import run_program

run_program()
