{% include "forms.js" %}
{% include "keys.js" %}
