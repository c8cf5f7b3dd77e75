"""Smooth problems of up to ten real variables."""

import numpy as np
from numpy import exp, log, pi, sqrt

from advisor.problems.calibrated import (
    MANY,
    SMOOTH,
    TIGHT,
    design,
)


@design(SMOOTH, 0.1, (10, 70), (40, 160), (4, 11), (1, 6), (0.008, 0.06))
def wind_turbine(radius, height, tip_ratio, tube, wall):
    wind = 6 * (height / 10) ** 0.16
    power = radius**2 * wind**3 * 0.48 * exp(-(((tip_ratio - 7.5) / 4) ** 2))
    cost = 8 * radius**2.6 + 6e4 * tube * wall * height + 1e5 + power / tip_ratio
    stress = radius**2 * wind**2 * height / (tube**2 * wall)
    return [cost, -power], [stress, tube / wall, radius - height, tip_ratio**5 * radius**2 * wind**5]


@design(SMOOTH, 0.1, (0.03, 0.18), (0.005, 0.15), (3, 25), (2e-4, 3e-3), (0.003, 0.2))
def loudspeaker(radius, mass, motor, compliance, box):
    area = pi * radius**2
    stiffness = 1 / compliance + 1.4e5 * area**2 / box
    resonance = sqrt(stiffness / mass) / (2 * pi)
    damping = 6 * sqrt(stiffness * mass) / motor**2
    level = 112 + 10 * np.log10(9e-5 * (motor * area / mass) ** 2)
    return [resonance, -level], [damping, box + 2e-4 * motor**2, radius**2.5 / mass, mass * compliance]


@design(SMOOTH, 0.03, (0.02, 0.15), (0.02, 0.2), (0.04, 0.4), (0.02, 0.15), (30, 900), (0.2, 0.6))
def transformer(limb, stack, window, opening, turns, fill):
    flux = 1.04 / (turns * limb * stack)
    iron = 7650 * limb * stack * 2 * (window + opening + limb)
    turn = 2 * (limb + stack) + pi * opening
    copper = 8900 * fill * window * opening * turn
    loss = 1.1 * iron * flux**2 + 3e-5 * turns**2 * turn / (fill * window * opening)
    surface = (2 * limb + 2 * opening) * (window + limb + stack)
    return [3 * iron + 11 * copper, loss], [flux, loss / surface, turns**2 * turn * opening / window]


@design(SMOOTH, 0.08, (0.2, 1.5), (0.3, 0.8), (0.12, 0.35), (0.25, 0.7), (1, 2.5), (1, 3.5), (0.3, 1.2))
def cyclone(barrel, inlet_height, inlet_width, outlet, body, cone, finder):
    speed = 1 / (inlet_height * inlet_width * barrel**2)
    spirals = (body + cone / 2) / inlet_height
    cut = 1e6 * sqrt(1.3e-8 * inlet_width * barrel / (spirals * speed)) * outlet**0.4
    drop = 9.6 * speed**2 * inlet_height * inlet_width / outlet**2 * (1 + 0.1 * finder)
    limited = [inlet_height - finder, 2 * inlet_width + outlet, barrel * (body + cone), finder - body]
    return [cut, drop], limited


@design(SMOOTH, 0.05, (8, 28), (5, 25), (0.08, 0.2), (0.25, 1), (18, 60), (0.5, 6), (0, 200), (0, 5))
def sailplane(span, area, thickness, taper, speed, cap, ballast, twist):
    mass = 190 + ballast + 4 * area + 1.3 * cap * span
    pressure, aspect = 0.6 * speed**2, span**2 / area
    lift = 9.81 * mass / (pressure * area)
    induced = lift**2 / (pi * aspect) * (1 + 0.3 * (taper - 0.4) ** 2 + 0.002 * twist**2)
    friction = 0.012 * (1 + 2 * thickness + 60 * thickness**4) * (speed * area / span) ** -0.2
    sink = speed * (induced + friction + 0.03 / area) / lift
    depth = thickness * area / span * 2 / (1 + taper)
    tip_stall = lift * (1.3 - 0.3 * taper - 0.03 * twist)
    return [sink, -speed], [
        mass * span / (cap * depth),
        mass * span**2 / (cap * depth**2),
        tip_stall,
        mass / area,
    ]


@design(SMOOTH, 0.1, (1, 5), (1, 3), (0.25, 0.55), (0.3, 5), (0.005, 0.1), (0.02, 0.4))
def fermenter(tank, slenderness, impeller, stirring, air, dilution):
    volume = pi / 4 * tank**3 * slenderness
    power = 5 * stirring**3 * (impeller * tank) ** 5
    transfer = 90 * (power / volume) ** 0.45 * (air / 0.05) ** 0.5
    cells = 0.5 * (40 - 1.5 * dilution / (0.45 - dilution)) * transfer / (transfer + 300 * dilution)
    output = cells * dilution * volume
    cost = 20 * volume**0.6 + power + 60 * air * volume
    flooding = air / (stirring**3 * impeller**7.5 * tank**2)
    return [cost / output, volume], [stirring * impeller * tank, flooding, output / (tank**2 * slenderness)]


@design(SMOOTH, 0.2, (40, 400), (0.04, 0.8), (0.3, 5), (0.2, 2.4))
def turning(speed, feed, depth, nose):
    life = 6e11 / (speed**5 * feed**1.75 * depth**0.75) * nose**0.4
    cutting = 900 / (speed * feed * depth)
    force = 1800 * feed**0.75 * depth * (1 + 0.1 * nose)
    roughness = 32 * feed**2 / nose + 60 / speed
    return [0.5 + cutting * (1 + 8 / life), roughness], [force, force * speed, depth * sqrt(nose) / feed**0.3]


@design(SMOOTH, 0.4, (0.5, 12), (0.01, 3))
def clarifier(radius, dose):
    settling = 0.3 + 4 * dose / (0.4 + dose + 0.5 * dose**2)
    escape = exp(-settling * radius**2 / 60)
    return [15 * radius**1.7 + 120 * dose, escape], [dose * (1 - escape), 1 / radius**2]


@design(
    SMOOTH, 0.05, [(20, 200)] * 2, [(0.15, 0.55)] * 2, [(1, 15)] * 2, (8, 40), (0.01, 0.12), (0.5, 2), (6, 25)
)
def electrode(layers, pores, particles, separator, carbon, salt, foil):
    active = layers * (1 - pores) * np.array([1 - carbon, 1.1 + 0 * carbon])
    mass = (layers * (3.5 - 2.3 * pores)).sum(axis=0) + separator + 6 * foil
    ionic = ((layers / pores**1.5).sum(axis=0) / 3 + 4 * separator) / (salt * exp(1 - salt))
    resistance = ionic + 900 * (particles / active).sum(axis=0) + 0.004 * layers[0] / carbon**1.5 + 600 / foil
    plating = active[0] * particles[1] ** 2 / active[1]
    limited = [active[0] / active[1], plating, (active / particles).sum(axis=0), 1 / separator + 0.01 * salt]
    return [-active[0] / mass, resistance * mass], limited


@design(SMOOTH, 0.05, (2, 20), (0.5, 6), (0, 0.6), (0.3, 3), (0, 8), (0.1, 0.9), (0, 3))
def sea_wall(base, crest, batter, footing, piles, heel, key):
    stem = 8 * (crest + 4 * batter)
    weight = 24 * (stem + base * footing) + 18 * 8 * heel * base - 25 * base * exp(-piles / 5)
    thrust = 3.3 * (8 + footing) ** 2
    resisting = (
        24 * stem * base * (1 - heel) * 0.8 + 12 * base**2 * footing + 144 * heel * base**2 * (1 - heel / 2)
    )
    sliding = thrust / (0.5 * weight + 25 * (key + footing) ** 2)
    cost = stem + base * (footing + 0.6 * heel) + 2.5 * piles**1.3 + 2 * key**2
    limited = [
        thrust * (8 + footing) / resisting,
        weight / base,
        (base * (1 - heel)) ** 2 / footing**2,
        crest - base,
    ]
    return [cost, sliding], limited


@design(TIGHT, 5e-5, (50, 800), (2, 20), (50, 1000), (2, 30), (1, 5), (2, 40), (1, 30))
def accelerometer(plate, thickness, arm, width, gap, holes, volts):
    mass = plate**2 * thickness * (1 - holes / 60)
    stiffness = width * thickness**3 / arm**3
    tone = sqrt(stiffness / mass)
    damping = plate**2 / (gap**3 * holes**2 * mass * tone)
    signal = volts * plate**2 / (gap**2 * tone**2)
    pull_in = (volts * plate) ** 2 / (stiffness * gap**3)
    return [(plate + arm / 2) ** 2, -log(signal)], [tone, -tone, damping, -damping, pull_in, arm / width]


@design(TIGHT, 5e-5, [(0.02, 1)] * 8)
def alloy(parts):
    c, mn, si, cr, ni, mo, v, cu = parts
    carbon = 0.5 * c + mn / 3 + (cr + mo + v) / 5 + (ni + cu) / 15
    strength = 300 + 500 * sqrt(c) + 90 * mn + 80 * si + 300 * sqrt(v * c) + 120 * mo
    brittle = 150 * c + 40 * si**2 - 50 * ni - 30 * mn + 60 * v * mo
    hardening = sqrt(c) * (1 + 3.3 * mn) * (1 + 2.2 * cr) * (1 + 3 * mo)
    rust = 1 / (0.2 + cu + 0.6 * cr + 0.3 * ni * si)
    price = 2 * mn + si + 4 * cr + 18 * ni + 35 * mo + 28 * v + 8 * cu
    return [price, -strength], [carbon, -carbon, brittle, hardening, -hardening, rust, cu / ni]


@design(TIGHT, 0.3, (1, 60), (0.01, 1.5), (2, 200), (0.5, 12), (0.1, 0.6), equalities=1)
def space_link(power, dish, rate, band, coding):
    gain = (dish * band) ** 2 * exp(-((dish * band / 14) ** 2))
    margin = power * gain / (rate * (1 - coding)) * (1 + 6 * coding) / (1 + 0.02 * band**2)
    mass = 0.6 * power * (1 + band / 15) + 14 * dish**2.3 + 0.02 * rate
    return [mass, -rate * (1 - coding)], [rate / band, power * band, margin]


@design(TIGHT, 0.4, [(0.2, 3)] * 3, [(0.2, 3)] * 3, equalities=2)
def ladder_filter(coils, capacitors):
    delay = sqrt(coils * capacitors).sum(axis=0)
    impedance = sqrt(coils.sum(axis=0) / capacitors.sum(axis=0))
    size = (coils**0.75 * np.array([[1], [1.6], [2.5]])).sum(axis=0) + 0.3 * (capacitors**2).sum(axis=0)
    return [size, 1 / (coils * capacitors).prod(axis=0) ** 0.5], [capacitors[0] / coils[2], delay, impedance]


@design(MANY, 0.2, (0.1, 1.2), (0.3, 8), (3, 15), (350, 900), (0.02, 0.15))
def camera_satellite(aperture, focal, pixel, orbit, mirror):
    sharpness = orbit * sqrt((pixel / focal) ** 2 + (0.67 / aperture) ** 2)
    mass = 40 + 900 * aperture**2 * mirror + 25 * focal * aperture + 2e4 * exp(-orbit / 70)
    light = (aperture * pixel / focal) ** 2 * pixel * orbit / focal
    return [sharpness, mass, -orbit * pixel / focal], [-light, aperture**4 / mirror**2, aperture / focal]


@design(MANY, 0.2, (2, 30), (0.2, 1.5), (20, 120), (15, 50), (0, 0.6), (0.2, 1))
def bus_line(headway, stops, seats, speed, lanes, coverage):
    trip = 20 * coverage * (60 / speed * (1.4 - 0.6 * lanes) + (0.3 + speed / 150) / stops)
    riders = 3000 * coverage * exp(-0.01 * (headway + 12 * stops + 0.3 * trip / coverage))
    cost = 2 * trip / headway * (30 + 0.3 * seats) + 900 * lanes**2
    fumes = coverage / headway * (1 + seats / 60) * (1 + speed**2 / (3000 * stops))
    crowding = riders * headway / seats
    return [cost, -riders, fumes, crowding], [cost / riders, crowding, speed * (1 - lanes)]


@design(MANY, 0.3, (20, 250), (100, 700), (3, 12), (0, 1), (0, 8), (0, 1))
def farm(nitrogen, water, density, tillage, sprays, cover):
    harvest = 12 * (1 - exp(-nitrogen / 80 - cover / 3)) * water / (water + 150) * density / (2 + density)
    harvest = harvest * (1 - 0.4 * exp(-sprays / 2 - tillage))
    profit = 200 * harvest - 1.2 * nitrogen - 0.4 * water - 25 * sprays - 18 * density - 70 * cover
    leaching = nitrogen**1.6 * water / (1e4 * (1 + cover) * (2 + harvest))
    erosion = (0.2 + tillage) * (1 - 0.7 * cover) * sqrt(water / density)
    return [-profit, leaching, erosion, water / harvest, sprays + 3 * tillage], [-harvest, density / water]


@design(MANY, 0.3, (40, 250), (15, 110), (1.8, 2.8), (0.22, 0.36), (0, 1), (6, 13), (0.18, 0.3))
def electric_car(power, battery, frontal, drag, alloy, ratio, tyre):
    mass = (500 + 300 * frontal) * (1 - 0.25 * alloy) + 6 * battery + 0.6 * power
    use = mass * (0.02 + 0.06 * tyre) + 130 * drag * frontal * (1 + tyre) + 0.1 * (ratio - 7) ** 2
    price = 9 + 0.12 * battery + 0.03 * power + 9 * alloy**2 + 0.4 / (drag - 0.15) + 2 * frontal
    sprint = mass * (0.4 / power + 0.012 / ratio + 2e-4 / tyre)
    objectives = [price, -battery / use, sprint, use, -frontal * drag**0.5, mass**0.3 / tyre**0.4]
    return objectives, [power / battery, mass / tyre]


@design(SMOOTH, 0.1, (4, 30), (0.3, 3), (0.3, 0.8), (20, 400), (0.5, 6))
def ropeway(rope, sag, fill, load, speed):
    weight = 0.0062 * fill * rope**2
    tension = (weight * 120 + 2 * load) * 120 / (8 * sag)
    cost = 900 * weight / (1 - fill) ** 0.3 + 0.4 * tension**0.8 + 3 * speed * (load + 40) + 60 * sag**2
    return [cost, 1e4 / (load * speed)], [tension / (fill * rope**2), speed**2 * sag, rope * fill**2 * speed]


@design(SMOOTH, 0.1, (300, 420), (0.2, 30), (0.5, 4), (0.02, 2), (0.05, 0.9))
def tubular_reactor(temperature, residence, feed, catalyst, recycle):
    wanted = 0.3 * catalyst**0.7 * exp(5000 * (1 / 350 - 1 / temperature))
    unwanted = 0.02 * exp(7500 * (1 / 350 - 1 / temperature)) / feed**0.5
    conversion = 1 - exp(-(wanted + unwanted) * residence)
    product = conversion / (1 - recycle * (1 - conversion)) * wanted / (wanted + unwanted)
    cost = (residence * (1 + feed) / (1 - recycle)) ** 0.6 + 4 * catalyst + (temperature - 290) * feed / 60
    return [cost, 1 - product], [wanted / (1 + feed), unwanted * residence, 1 / product]


@design(SMOOTH, 0.05, (20, 200), (8, 50), (3, 25), (0.6, 0.92), (0.3, 3), (0.1, 0.3), (0.3, 0.9))
def barge(length, beam, depth, block, power, plating, loading):
    draught = loading * depth
    displaced = block * length * beam * draught
    steel = plating * length**1.5 * (beam + depth) ** 0.9 * block**0.5 / 5
    speed = 9 * (power * 1000 / displaced ** (2 / 3) * (1.05 - block)) ** (1 / 3) / 2
    cargo = 0.9 * displaced - 0.3 * steel
    stability = 0.53 * draught + beam**2 / (12 * block * draught) - 0.55 * depth
    bending = displaced * length / (plating * beam * depth**2)
    cost = 2 * steel**0.85 + 900 * power
    return [cost, -cargo * speed], [-stability / beam, bending, draught, speed / sqrt(length), beam / depth]


@design(SMOOTH, 0.2, (1, 40), (0.5, 30), (0.05, 5))
def lens_hood(focal, stop, pixel):
    blur = sqrt((0.7 * stop) ** 2 + (2 * pixel) ** 2 + (focal / stop**3) ** 2)
    return [blur / focal, stop**2 / pixel**2], [focal**3 / stop**2, pixel / focal]
