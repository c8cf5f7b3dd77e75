"""Flies a water rocket straight up. Usage: water_rocket.py LITRES BAR NOZZLE_MM BALLAST_G"""

import sys
from math import log, pi, sqrt

AIR, GRAVITY, BOTTLE, EMPTY, RAIL, STEP = 101_325.0, 9.81, 0.002, 0.08, 1.5, 5e-4
DRAG = 0.5 * 1.2 * 0.35 * pi * 0.05**2

litres, bar, nozzle, ballast = map(float, sys.argv[1:])
water, charged, area = litres / 1000, AIR + bar * 1e5, pi * (nozzle / 2000) ** 2
gas = BOTTLE - water
height = speed = peak = rail_speed = 0.0
while speed >= 0:
    excess = max(charged * (gas / (BOTTLE - water)) ** 1.4 - AIR, 0) if water > 0 else 0
    mass = EMPTY + ballast / 1000 + 1000 * max(water, 0)
    push = (2 * area * excess - DRAG * speed**2) / mass
    water -= area * sqrt(2 * excess / 1000) * STEP
    speed += (push - GRAVITY) * STEP
    height += speed * STEP
    peak = max(peak, push / GRAVITY)
    rail_speed = speed if height <= RAIL else rail_speed
if height < RAIL:
    sys.exit("the rocket never left its rail")

print("apogee =", height)
print("acceleration =", peak)
print("rail_speed =", rail_speed)
print("pumping =", charged * gas * log(charged / AIR))
