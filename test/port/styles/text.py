from prelude import *
from m import *
t(count_vowels,"Abécu€"); t(count_vowels,3); t(checksum,b"abc"); t(checksum,bytearray(b"ab"),7); t(checksum,"a"); t(checksum,b"a","x"); t(checksum,memoryview(b"abcd")[::2])
b=bytearray(b"a"); t(checksum,b,"x"); b.append(1)
t(hexlify,b"\x01\xff"); t(shout,"a"); t(shout,1); t(words,"a b a"); t(words,1); t(number,"12"); t(number,"1.5x"); t(number,"x"); t(number,".")
t(frame,b"a",b"xyz"); t(frame,b"ab",b""); t(frame,bytearray(b"q"),b""); t(starts,"abab","b"); t(starts,1,2); t(starts); t(scratch,3); t(scratch,-1)
