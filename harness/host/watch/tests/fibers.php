<?php
$fiber = new Fiber(function () {
    for ($i = 1; ; ++$i) Fiber::suspend($i * $i);
});
$sum = $fiber->start();
for ($i = 1; $i < 1000; ++$i) $sum += $fiber->resume();
echo "answer $sum\n";
