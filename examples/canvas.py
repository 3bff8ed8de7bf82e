from canvas import Canvas

canvas = Canvas(80, 24)
print("cells:", canvas.size)
del canvas
