{% include "forms.js" %}
{% include "keys.js" %}
{% include "answer.js" %}
{% include "lines.js" %}
{% include "regrade.js" %}
