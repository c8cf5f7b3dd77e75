"""Problems with steps, kinks, many valleys or noise."""

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt

from advisor.problems.calibrated import (
    DISCRETE,
    RUGGED,
    SIMULATOR,
    design,
    jitter,
    pick,
)


@design(DISCRETE, 0.1, range(2, 21), range(1, 7), (0.1, 0.5), (1, 8), 4)
def desalination(vessels, elements, flow, pressure, membrane):
    permeance, leak, price = pick([(1, 1, 5), (2.2, 4, 6), (0.7, 0.4, 8), (1.5, 1.3, 11)], membrane)
    recovery = (1 - 0.8 / pressure) * (1 - exp(-0.01 * permeance * elements * pressure / flow))
    water = vessels * flow * recovery
    cost = vessels * (8 + price * elements + 10 * flow * pressure)
    salt = leak * elements / (flow * recovery * (1 - recovery / 2))
    return [cost / water, pressure * (1 - 0.8 * (1 - recovery)) / recovery], [
        -water,
        salt,
        flow**1.7 * elements,
    ]


@design(DISCRETE, 0.1, [range(1, 7)] * 4, [(0.6, 0.97)] * 4)
def redundancy(copies, reliability):
    failure = 1 - (1 - (1 - reliability) ** copies).prod(axis=0)
    prices = np.array([[1], [2.2], [0.5], [1.4]])
    cost = (prices * (-log(reliability)) ** -0.9 * copies**1.1).sum(axis=0)
    return [cost, failure], [
        (copies * prices[::-1]).sum(axis=0),
        (copies * (1 - reliability)).sum(axis=0),
        failure,
    ]


@design(DISCRETE, 0.08, (1.5, 12.5), (0, 7), (0.5, 4), (3, 25), (1.5, 6.5))
def pile_group(count, section, spacing, length, rows):
    rows, count = np.round(rows), np.round(count)
    diameter = pick([0.25, 0.3, 0.4, 0.45, 0.6, 0.75, 1.0], section)
    group = 1 - np.arctan(diameter / spacing) / pi * (2 - 1 / rows - 1 / count)
    capacity = rows * count * group * (4 * diameter * length**1.5 + 200 * diameter**2)
    cap = rows * count * spacing**2
    cost = rows * count * (2 + length * (0.3 + 3 * diameter**2)) + 0.8 * cap
    return [cost, 3e4 / capacity + 200 / sqrt(cap) / sqrt(length)], [
        -capacity,
        length / diameter,
        count * spacing,
    ]


@design(DISCRETE, 0.1, 5, 3, range(1, 9), (0.5, 8), (10, 150), (0.05, 1))
def cold_box(foam, cooler, shields, wall, capacity, fan):
    conduction, density = pick([(35, 2), (6, 19), (22, 4), (14, 12), (40, 1)], foam)
    merit, weight = pick([(2.2, 0.09), (0.6, 0.02), (1.4, 0.05)], cooler)
    leak = conduction / wall * (1 + wall / 15) ** 2 + 14 / (1 + shields) + 6 * fan
    power = leak / (merit * fan**0.25) * (1 + 0.002 * capacity) + 5 * fan**3
    mass = density * wall * (1 + wall / 15) ** 2 / 10 + weight * capacity + 0.25 * shields
    return [mass, power], [leak / capacity, wall + 0.3 * shields, 1 / (capacity * fan)]


@design(SIMULATOR, 0.003, [(0, 7)] * 9, [(0, 1.5)] * 3, [(0, 3)] * 3, (0.97, 1.06), [(0, 1)] * 3, clipped=6)
def power_feeder(cables, banks, panels, tap, stores):
    section = pick([25, 35, 50, 95, 120, 185, 300], cables)
    banks = np.floor(banks * 4) / 4

    def flows(load, sun):
        real = (load - (sun * panels + (load - 0.6) * stores).repeat(3, axis=0) / 3)[::-1].cumsum(axis=0)[
            ::-1
        ]
        reactive = (load / 2 - banks.repeat(3, axis=0) / 3)[::-1].cumsum(axis=0)[::-1]
        return real**2 + reactive**2, tap - (0.15 * real / section + 6e-4 * reactive).cumsum(axis=0)

    (evening, low), (noon, high) = flows(1.0, 0.1), flows(0.3, 1.0)
    heat = (np.maximum(evening, noon) / section**1.25).reshape(3, 3, -1).max(axis=1)
    cost = (section**0.9).sum(axis=0) + (25 * banks + 20 * panels + 70 * stores + 15 * (stores > 0.3)).sum(
        axis=0
    )
    limited = [
        *heat,
        *high[2::3],
        *-low[2::3],
        noon[0],
        -panels.sum(axis=0),
        (section[1:] / section[:-1]).max(axis=0),
    ]
    return [cost, ((evening + noon) / section).sum(axis=0)], limited


@design(SIMULATOR, 0.003, [(0, 6)] * 5, [(0.4, 1.6)] * 5, [(0, 8)] * 5, clipped=5)
def receiver(chips, biases, pads):
    parts = [
        (9, 1, 12, 20),
        (14, 0.7, 8, 35),
        (12, 2.5, 24, 60),
        (20, 1.8, 18, 75),
        (16, 4, 33, 140),
        (25, 3, 28, 190),
    ]
    gain, noise, intercept, supply = pick(parts, chips)
    gain, pads = gain + 4 * log(biases), np.round(2 * pads) / 2
    after = (gain - pads).cumsum(axis=0)
    before = after - gain
    excess = 10 ** ((noise + 1.5 * (biases - 0.9) ** 2 + pads) / 10) - 1
    figure = 10 * np.log10(1 + (excess / 10 ** ((before + pads) / 10)).sum(axis=0))
    drive = after - intercept - 12 * log(biases)
    linearity = 10 * np.log10((10 ** (drive / 10)).sum(axis=0))
    ringing = (gain[1:] + gain[:-1]) / 2 - 2 * pads[1:]
    limited = [
        *ringing,
        (supply * biases).max(axis=0),
        *drive[2:],
        linearity,
        -after[-1],
        after[-1] - after[1],
    ]
    return [(supply * biases).sum(axis=0), figure], limited


@design(
    SIMULATOR,
    0.002,
    [(0, 5)] * 3,
    [(0.1, 1)] * 3,
    [(0.8, 3)] * 3,
    [(8, 90)] * 3,
    [(2, 8)] * 3,
    [(0.6, 1.1)] * 3,
    clipped=6,
)
def launcher(engines, loads, widths, nozzles, walls, throttles):
    motors = [(90, 300, 0.15), (60, 345, 0.2), (250, 290, 0.3), (400, 320, 0.6), (180, 420, 0.55)]
    thrust, impulse, dry = pick(motors, engines)
    fuel = loads * np.array([[60], [15], [4]])
    thrust = thrust * throttles * np.array([[4], [1], [0.3]])
    length = fuel / widths**2 * np.where(impulse > 400, 3, 1.2)
    empty = dry * np.array([[4], [1], [0.4]]) + 0.008 * walls * widths * (length + widths) + nozzles / 500
    mass = 0.3 + (fuel + empty)[::-1].cumsum(axis=0)[::-1]
    impulse = impulse * (1.08 - 0.5 / sqrt(nozzles) - np.array([[0.003], [3e-4], [0]]) * nozzles)
    gained = (9.81 * impulse * log(mass / (mass - fuel))).sum(axis=0)
    lost = 9000 * mass[0] / thrust[0] + 900 * widths.max(axis=0) ** 2 / mass[0] + 3000 * mass[1] / thrust[1]
    limited = [*(thrust / walls**2), *(thrust / (mass - fuel)), *(nozzles * thrust / widths**2)]
    shape = [length.sum(axis=0) / widths[0], (widths[1:] / widths[:-1]).max(axis=0), mass[0] / thrust[0]]
    return [(empty * 8 + fuel / 5 + 0.01 * thrust).sum(axis=0), lost - gained], limited + shape


@design(SIMULATOR, 0.002, [(0, 5)] * 7, [(0.6, 1.5)] * 7, [(0, 20)] * 7, [(0.1, 1)] * 7, clipped=7)
def assembly_line(machines, speeds, buffers, upkeep):
    rate, price, faults = pick(
        [(5, 3, 0.12), (7, 6, 0.05), (8, 5, 0.16), (11, 10, 0.08), (15, 17, 0.06)], machines
    )
    work = np.array([[1], [1.3], [0.8], [1.1], [0.7], [1.4], [0.9]])
    down = faults * speeds**2 / sqrt(upkeep)
    blocked = (down + np.roll(down, 1, axis=0)) / (1 + np.floor(buffers) / 3)
    pace = rate * speeds / work / (1 + down + blocked)
    scrap = 0.01 * speeds**3 / (0.5 + upkeep) + 0.02 * (speeds > 1.3)
    output = (pace**-8).sum(axis=0) ** (-1 / 8) * (1 - scrap).prod(axis=0)
    cost = (price + 0.15 * np.floor(buffers) + 3 * upkeep + speeds**2).sum(axis=0)
    limited = [
        *down,
        scrap.sum(axis=0),
        buffers.sum(axis=0),
        upkeep.sum(axis=0),
        (rate * speeds**2).sum(axis=0),
    ]
    return [cost, -output], [*limited, pace.max(axis=0) / pace.min(axis=0)]


@design(RUGGED, 0.5, [(10, 260)] * 5)
def mirror_stack(layers):
    def reflectance(wavelength):
        admittance = 1.52 + 0j
        for index, layer in zip([2.3, 1.38, 2.3, 1.38, 2.3], layers, strict=True):
            c, s = cos(2 * pi * index * layer / wavelength), sin(2 * pi * index * layer / wavelength)
            admittance = (admittance * c + 1j * index * s) / (c + 1j * admittance * s / index)
        return abs((1 - admittance) / (1 + admittance)) ** 2

    return [reflectance(480) + reflectance(540), -reflectance(620)], [layers.sum(axis=0)]


@design(RUGGED, 0.4, [(0.3, 1.1)] * 4, [(0.2, 1)] * 4)
def antenna_array(gaps, weights):
    places = gaps.cumsum(axis=0) - gaps[0] / 2
    pattern = [abs((weights * cos(2 * pi * places * u)).sum(axis=0)) for u in np.linspace(0.25, 1, 24)]
    width = sqrt(weights.sum(axis=0) / (weights * places**2).sum(axis=0))
    return [np.max(pattern, axis=0) / weights.sum(axis=0), width], [places[-1], -weights.sum(axis=0)]


@design(RUGGED, 0.3, (0.7, 1.3), (0, 40), (0, 0.3), (1, 2.5), (8, 14))
def engine_bench(mixture, spark, recycled, boost, compression):
    noise = [1 + 0.02 * jitter(k, mixture, spark, recycled, boost, compression) for k in range(4)]
    timing = 1 - ((spark - 18 - 40 * recycled) / 60) ** 2
    efficiency = (1 - compression**-0.3) * timing * (1 - 0.8 * (mixture - 1.1) ** 2) * (1 - 0.15 / boost)
    oxides = exp(spark / 25 - 7 * recycled - 14 * (mixture - 1.05) ** 2) * boost * compression
    knock = boost * compression**1.3 * (1 + spark / 40) * (1 - recycled)
    torque = boost * efficiency * (1 - recycled) / mixture
    return [noise[0] / efficiency, noise[1] * oxides], [noise[2] * knock, -noise[3] * torque]


@design(RUGGED, 0.5, [(0, 10)] * 4)
def well_field(places):
    rng = np.random.default_rng(4)
    centres, heights = rng.uniform(0, 10, (14, 2, 1)), rng.uniform(0.3, 1, (14, 1))
    wells = places.reshape(2, 2, -1)
    yields = sum((heights * exp(-((well - centres) ** 2).sum(axis=1) / 1.5)).sum(axis=0) for well in wells)
    apart = np.hypot(*(wells[0] - wells[1]))
    piping = sum(np.hypot(well[0] - 2, well[1] - 6.5) for well in wells)
    return [piping, -yields * (1 - 0.6 * exp(-apart))], [-apart]
