<?php
// Compile and render templates that use most of Twig's tags.
require 'Twig/autoload.php';

$twig = new Twig\Environment(new Twig\Loader\ArrayLoader([
    'base' => '{% block title %}Shop{% endblock %}{% block body %}{% endblock %}',
    'macros' => '{% macro price(n, unit = "EUR") %}{{ n|number_format(2) ~ unit }}{% endmacro %}',
    'row' => '{% block cell %}{{ item.name|default("?")|upper }}{% endblock %}',
    'page' => '{% extends "base" %}{% use "row" %}{% block title %}{{ parent() }}{% endblock %}
        {% block body %}{% import "macros" as m %}{% from "macros" import price %}{% set sum = 0 %}
        {% for item in items|filter(i => i.cost > 0) %}{% include "row" %}{{ m.price(item.cost) }}
        {% if loop.last and item.cost is odd %}!{% elseif item.tax is defined %}?{% endif %}
        {% else %}none{% endfor %}{% embed "row" with {item: {}} %}{% endembed %}
        {% apply lower %}{{ "A#{sum}" }}{% endapply %}{% autoescape "js" %}{{ sum ?? 1 }}{% endautoescape %}
        {% with {a: 1..3} %}{{ a|join(",") }}{{ -a[0] ** 2 }}{{ block("title") }}{% endwith %}
        {% do max(1, 2) %}{{ 1 in [1] ? price(1) : "" }}{% endblock %}',
]), ['strict_variables' => true]);
$twig->addExtension(new Twig\Extension\SandboxExtension(new Twig\Sandbox\SecurityPolicy()));
$twig->addExtension(new Twig\Extension\ProfilerExtension(new Twig\Profiler\Profile()));
$twig->render('page', ['items' => [['name' => 'tea', 'cost' => 3]]]);
