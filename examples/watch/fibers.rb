squares = Fiber.new { 1.step { |i| Fiber.yield i * i } }
puts "answer #{1000.times.sum { squares.resume }}"
