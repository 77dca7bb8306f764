team  = "payments"
ratio = 0.1
shape = { names = ["0.1"], weights = { a = 0.3, b = 2 }, pair = [0.7, "0.7"] }
