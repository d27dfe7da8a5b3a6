"""Ways to run a graph. Each has one invariant: its result encloses, or equals, the true value.

| word       | what it is                                                                        |
|------------|-----------------------------------------------------------------------------------|
| ball       | a rounded enclosure of one number; `Reals` computes with single balls             |
| enclosures | arithmetic on arrays of balls: `Float64`, or `Precise` over some `Reals`          |
| span       | a lower and an upper ball; if both are finite, the value is also defined          |
| range      | exact or infinite ends, which hold wherever the value is defined                  |
| signs      | the signs that a value can have, strict ones too, and whether it may be undefined |
"""
