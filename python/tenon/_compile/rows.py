"""The rows of the tables that a warm call follows, in the order of python/src/compile/table.h.

A row is (kind, a, b, x, y, z), of two integers and three objects. The last may be left out.
"""

from typing import Any

Row = tuple[Any, ...]

# A pattern describes the arguments. What a container holds follows its row.
CALL = 0  # a arguments by position, and b by the keywords x
ARRAY = 1
ARRAYS = 2  # a sequence of type x that holds a arrays, which have no rows
JOINT = 3  # of type x, with a members and the axis b
SEGMENTS = 4  # it becomes the next array, and the next object
STREAM = 5  # a generator, of type x; it becomes the next object
FLOAT = 6  # it becomes the next register
SEQUENCE = 7  # of type x, with a items
DICT = 8  # of type x, with a keys, each followed by its value; if b, then its __dict__
EQUAL = 9  # of type x, and equal to y
REPR = 10  # of type x, and with the repr y
SAME = 11  # x itself; it becomes the next object
WEAK = 12  # the same for what x refers to

# An entry first says what must hold, and what more the recording takes.
CELL = 13  # the cell x, of the variable y, holds z; without z it is empty
GLOBAL = 14  # the same for the key y of the dict x
NUMBER = 15  # x becomes the next register
ARITHMETIC = 16  # so does x of the registers a and b, or of a alone if b is -1
TIE = 17  # register a has the bits of x
SCALAR = 18  # register a becomes the next argument
MAKE = 19  # what x returns, a generator, becomes the next object
# The next argument is a counters of the generator x, or else of object b, or if that is -1 of a
# new seed.
DRAW = 20
REPLAY = 21  # with a results

# Then it says what the function returns.
RESULT = 22  # number a
ARGUMENT = 23  # array a
REGISTER = 24
OBJECT = 25
CONSTANT = 26  # x
BUILD = 27  # x of a tuple of the a values that follow
