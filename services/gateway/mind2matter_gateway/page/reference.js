// By default Swagger UI shows a badge from its makers' validator, which is another origin.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#reference", validatorUrl: null });
